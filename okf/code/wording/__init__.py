"""What a piece of source says, whatever its comments and formatting.

Anchors store digests of this for good, so it is frozen: it uses no grammar, and a change to what it gives
for any source needs a new anchor version. tests/code/test_anchors.py pins it.
"""
