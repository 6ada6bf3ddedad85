#!/bin/sh
# Prints the result for a file of any format, as JSON: sh curl.sh http://127.0.0.1:8080 FILE
set -eu
content=$(base64 <"$2")
printf '{"file": {"content": "%s"}}' "$(printf %s "$content" | tr -d '\n')" |
  curl --silent --show-error --fail-with-body --header 'Content-Type: application/json' --data-binary @- "$1/v1/extract"
