from tests.code.analyse import extract_all


def test_a_tests_name_keeps_an_emoji_that_is_newer_than_this_python():
    facts = extract_all({"a.test.ts": 'it("shakes \U0001fae8 and \U0001faea", () => {});'})["a.test.ts"]
    assert [symbol.name for symbol in facts.symbols] == ["shakes \U0001fae8 and \U0001faea"]
