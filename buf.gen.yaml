version: v2
clean: true
inputs:
  - directory: .
    paths: [proto/medrel]
plugins:
  - local: [go, tool, protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-grpc-gateway]
    out: gen
    strategy: all
    opt: [paths=source_relative, grpc_api_configuration=proto/http.yaml]
  - local: [go, tool, protoc-gen-openapiv2]
    out: gen
    strategy: all
    opt:
      - grpc_api_configuration=proto/http.yaml
      - openapi_configuration=proto/openapi.yaml
      - allow_merge=true
      - merge_file_name=medrel
      - disable_service_tags=true
