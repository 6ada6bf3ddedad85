# What gen/medrel.swagger.json says beyond the contracts. A merged file takes it from any one of them.
openapiOptions:
  file:
    - file: medrel/v1/extraction.proto
      option:
        info:
          title: medrel
          description: Relations in medical text, each with a probability and the sentences that support it.
          version: v1
        securityDefinitions:
          security:
            bearer:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: "`Bearer` and an API key or an OIDC token."
        security:
          - securityRequirement:
              bearer: {}
