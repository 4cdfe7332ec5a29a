import pytest

from okf.errors import InputError
from okf.write.trace.plan import requirements_in


@pytest.mark.parametrize(
    "line",
    [
        "- [ ] REQ-001: Refuse heavy parcels",
        "* [x] **REQ-001**: Refuse heavy parcels",
        "+ [X] **REQ-001:** Refuse *heavy* parcels  ",
        "1. [ ] REQ-001 - Refuse heavy parcels",
        "- [] `REQ-001` — Refuse heavy parcels <!-- agreed -->",
        "- [ ] **REQ-001: Refuse heavy parcels**",
        "- req-001 Refuse heavy parcels",
        "- [ ] [REQ-001] Refuse heavy\n  parcels\n  - a detail",
        (
            "- Group\n    - [ ] REQ-001 : Refuse heavy parcels\n"
            "\n      More about it.\n- [ ] REQ-001 needs a test"
        ),
        "\t- [ ] REQ-001: Refuse heavy parcels\n\t  - a detail",
        "Then:\n2. [ ] REQ-001: Refuse heavy parcels",
        "<details>\n<summary>Later</summary>\n- [ ] REQ-001: Refuse heavy parcels\n</details>",
        "- [ ] REQ\u2011001: Refuse heavy parcels",
        "- \u2705 REQ-001: Refuse heavy parcels",
        "- [ ] (P1) [api] REQ-001: Refuse heavy parcels",
        "- [ ] **REQ-001:**Refuse heavy parcels",
        "☐ REQ-001: Refuse heavy parcels",
        "\uf0b7\tREQ-001: Refuse heavy parcels",
        "-\xa0[ ]\xa0REQ-001: Refuse heavy parcels",
        "-[ ] REQ-001: Refuse heavy parcels",
        "• [ ] REQ-001:\u00a0Refuse heavy parcels",
        "- [ ] REQ-001 needs a test\n- [ ] REQ-001: Refuse heavy parcels",
    ],
)
def test_a_requirement_is_read_as_people_type_it(line):
    assert requirements_in(f"# Plan\n\n{line}\n", "plan.md") == [("REQ-001", "Refuse heavy parcels")]


def test_examples_comments_and_prose_hold_no_requirements():
    plan = (
        "```\n- [ ] REQ-8: no\n```\n<!--\n- [ ] REQ-9: no\n"
        "-->\n\nREQ-7 is prose.\n\n- UTF-8: no\n- FR-2: Use `a<b>`\n"
    )
    assert requirements_in(plan, "plan.md") == [("FR-2", "Use a<b>")]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("- REQ-1: a\n- REQ-1: b\n", "plan.md:2: REQ-1 is listed twice"),
        ("\n- [ ] REQ-1:\n", "plan.md:2: REQ-1 has no text"),
        ("# Nothing\n", "plan.md lists no requirement"),
    ],
)
def test_a_plan_that_is_unclear_is_refused_with_its_line(plan, message):
    with pytest.raises(InputError, match=message):
        requirements_in(plan, "plan.md")
