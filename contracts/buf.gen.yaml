version: v2
plugins:
  - local: protoc-gen-go
    out: .
    opt: module=repoatlas/contracts
  - local: protoc-gen-go-grpc
    out: .
    opt: module=repoatlas/contracts
