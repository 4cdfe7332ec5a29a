from tests.code.analyse import edges


def targets(sources, source, rel="calls"):
    """Where one symbol's or file's edges of one rel lead. A guess is marked, so that it equals no proof."""
    return {
        to if basis == "resolved" else f"{to} (inferred)"
        for (start, kind, to), basis in edges(sources).items()
        if (start, kind) == (source, rel)
    }
