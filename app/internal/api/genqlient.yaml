schema: ../../../graph/*.graphqls
operations:
  - operations.graphql
generated: operations_gen.go
bindings:
  Time:
    type: time.Time
  Count:
    type: int64
  CodeStrategy:
    type: github.com/waypost/waypost/models.CodeStrategy
  LinkOrder:
    type: github.com/waypost/waypost/models.LinkOrder
  UserErrorCode:
    type: github.com/waypost/waypost/models.ErrorCode
