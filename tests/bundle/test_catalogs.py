from tests.folders import note


def test_new_catalogs_are_typed_and_list_folders_then_concepts(notes):
    notes.write({"a.md": note("A | [b]", description="About *a*"), "sub/b.md": note("B")}).okf("sync")
    assert notes.read("index.md").startswith("---\ntype: Catalog\n")
    assert "- [sub/](sub/index.md)\n\n- [A \\| \\[b\\]](a.md): About \\*a\\*\n" in notes.read("index.md")
    notes.okf("sync", "--check")
    notes.okf("validate", "--strict")


def test_prose_and_line_ends_stay_and_linked_children_are_not_listed_again(notes):
    prose = b"\xef\xbb\xbf# Ours\r\n\r\nSee [[Alpha]].\r\n"
    notes.write({"index.md": prose, "a.md": note("Alpha"), "sub/b.md": note("B")}).okf("sync")
    catalog = (notes.path / "index.md").read_bytes()
    assert catalog.startswith(prose)
    assert b"a.md" not in catalog
    assert catalog.count(b"\n") == catalog.count(b"\r\n")
    assert notes.read("sub/index.md").startswith("# sub")


def test_a_catalog_that_links_all_its_children_is_left_alone(notes):
    notes.write({"index.md": "* [A](a.md)", "a.md": note("A")}).okf("sync", "--check")


def test_the_graph_follows_the_folder_while_the_text_lags(notes):
    notes.write({"a.md": note("A")}).okf("sync")
    notes.write({"a.md": None, "b.md": note("B")})
    assert list(notes.edges()) == [("index", "lists", "b")]
    assert "catalog-out-of-date" in notes.okf("validate", "--strict").out


def test_an_emptied_folder_loses_its_catalog_unless_someone_wrote_in_it(notes):
    notes.write({"x/deep/a.md": note("A"), "y/b.md": note("B")}).okf("sync")
    notes.write({"x/deep/a.md": None, "y/b.md": None}).replace("y/index.md", "# y", "# y\n\nKeep me.")
    notes.okf("sync")
    assert set(notes.markdown()) == {"index.md", "y/index.md"}
    assert "x/" not in notes.read("index.md")
    notes.okf("sync", "--check")


def test_a_conflict_in_the_block_is_healed_and_one_in_the_prose_is_left(notes):
    notes.write({"a.md": note("A")}).okf("sync")
    clean, conflict = notes.read("index.md"), "<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\n"
    notes.replace("index.md", "- [A](a.md)\n", conflict).okf("sync")
    assert notes.read("index.md") == clean
    skipped = notes.write({"index.md": clean + conflict}).json("sync")["files"]["skipped"]
    assert "conflict" in skipped[0]["reason"]
    assert notes.read("index.md") == clean + conflict


def test_a_catalog_under_a_new_subfolder_title_settles_in_one_sync(notes):
    notes.write({"my_notes  (old)/a.md": note("A"), "index.md": "# Root\n"}).okf("sync")
    notes.okf("sync", "--check")


def test_prose_with_mixed_line_ends_keeps_each(notes):
    before, after = b"# Ours\r\n\nText\r\n<!-- okf:begin -->\n", b"<!-- okf:end -->\nMore\n"
    notes.write({"index.md": before + after, "a.md": note("A")}).okf("sync")
    catalog = (notes.path / "index.md").read_bytes()
    assert catalog.startswith(before)
    assert catalog.endswith(after)
    assert b"(a.md)" in catalog


def test_no_catalog_is_written_over_a_file_whose_name_differs_only_in_case(notes):
    notes.write({"sub/INDEX.md": note("Ours")})
    assert "INDEX.md" in notes.json("sync")["files"]["skipped"][0]["reason"]
    assert notes.markdown("sub") == {"INDEX.md": note("Ours")}


def test_a_catalog_that_is_a_link_stays_one(notes):
    notes.write({"README.md": "# Ours\n", "a.md": note("A")})
    (notes.path / "index.md").symlink_to("README.md")
    assert "symbolic link" in notes.okf("sync").out
    assert (notes.path / "index.md").is_symlink()
    assert notes.read("README.md") == "# Ours\n"
