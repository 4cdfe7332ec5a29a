from tests.folders import FINES, LATE_FEE


def test_files_with_bare_carriage_returns_keep_them_through_a_write(library):
    names = [library.file_of(LATE_FEE), "knowledge/index.md", "okf.toml"]
    library.write({name: f"{library.read(name)}# Ours\n".replace("\n", "\r").encode() for name in names})
    library.replace(FINES, "Cents owed", "Pence owed").okf("sync")
    library.okf("new", "Feature", "Loans")
    library.okf("config", "set", "hook.max_syncs", "3")
    for name, change in zip(names, (b"Pence", b"features/", b"max_syncs"), strict=True):
        data = (library.path / name).read_bytes()
        assert change in data and b"# Ours\r" in data and b"\n" not in data
        assert data.count(b"okf:begin") <= 1
