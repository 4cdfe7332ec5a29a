def list_loans(reader):
    """The books that a reader has out."""
    return reader.loans
