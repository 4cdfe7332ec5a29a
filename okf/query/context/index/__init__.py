"""The chunk index. It is built afresh whenever the code of this package changes."""
