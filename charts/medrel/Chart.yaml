apiVersion: v2
name: medrel
description: Finds relations in medical text, over gRPC and JSON
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
home: https://github.com/medrel/medrel
