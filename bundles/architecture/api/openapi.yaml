openapi: 3.1.0
info: {title: Loans API, version: "1"}
paths:
  /loans:
    get: {operationId: listLoans, summary: List a reader's loans}
