import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf.format.markdown import escape
from okf.format.secrets import Secret, find_secrets, redact

# Built from pieces, so that no scanner takes this file for a leak.
NOISE = "q7Rw2LmZ9xKp4TbV6nYc3HdF8sJg5AeU1iOo0MvB"
KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", NOISE, NOISE, "-----END RSA " + "PRIVATE KEY-----"])
SECRETS = {
    "ghp_" + NOISE[:36]: "GitHub token",
    "github_pat_" + NOISE: "GitHub token",
    "glpat-" + NOISE[:20]: "GitLab token",
    "AKIA" + NOISE[:16].upper(): "AWS access key",
    "xoxb-" + "1234567890-" + NOISE[:24]: "Slack token",
    "sk-ant-" + "api03-" + NOISE: "API key",
    "sk_live_" + NOISE[:24]: "Stripe key",
    "AIza" + NOISE[:35]: "Google API key",
    f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}": "JSON web token",
    KEY: "private key",
    KEY.rpartition("\n")[0]: "private key",
    f"postgres://shop:{NOISE[:12]}@db/shop": "password in a URL",
    f"Authorization: Bearer {NOISE}": "authorization header",
    f'API_KEY = "{NOISE}"': "password or key",
    f"DB_PASSWORD: {NOISE[:12]}": "password or key",
    f"**Password:** `{NOISE[:12]}`": "password or key",
    f"aws_secret_access_key={NOISE}": "password or key",
}


@pytest.mark.parametrize(("secret", "kind"), SECRETS.items())
def test_a_secret_is_found_by_line_and_redacted(secret, kind):
    text = f"First line.\nUse {secret} here.\nLast line."
    assert find_secrets(text) == [Secret(2, kind)]
    clean = redact(text)
    assert NOISE[:12].lower() not in clean.lower()
    assert clean.startswith("First line.\nUse ") and clean.endswith(" here.\nLast line.")
    assert clean.count("\n") == text.count("\n")
    assert find_secrets(clean) == []


@pytest.mark.parametrize("secret", SECRETS)
def test_redacted_json_is_still_json(secret):
    text = json.loads(redact(json.dumps(f"Before\n{secret}\nafter")))
    assert NOISE[:12].lower() not in text.lower()


@pytest.mark.parametrize(
    "text",
    [
        "password: str = field(default=None)",
        "token = sha256(seed).hexdigest()",
        "token = oauth2_token",
        "secret_key = settings.S3_SECRET",
        "max_tokens: 128000",
        "password: ${DB_PASSWORD_1}",
        "api_key: <your-key-2>",
        "The secret: rotation happens every 30 days.",
        "postgres://user:password@localhost:5432/db",
        "https://example.com:8080/a@b",
        "ghp_" + "x" * 36,
        "task-management-for-everyone-in-the-team-2024",
        "A key starts with `-----BEGIN " + "PRIVATE KEY-----` on a line of its own.",
        "id: 01J8X000000000000000000001\ncommit: 841a183fc73e87141e20f52f7cb5b7e812ab9279",
        "Send a Bearer authentication-header.",
    ],
)
def test_ordinary_text_raises_no_alarm(text):
    assert find_secrets(text) == []
    assert redact(text) == text


@given(st.lists(st.sampled_from([*SECRETS, "plain words", "\n", "é"])))
def test_redacting_twice_changes_nothing_more(pieces):
    once = redact(" ".join(pieces))
    assert redact(once) == once


@pytest.mark.parametrize(
    "text",
    [
        escape(f"sk-ant-api03-a_-{NOISE}"),
        escape(f"AIzaa__{NOISE[:32]}"),
        escape(f"password: a1*{NOISE}"),
        f"ghp\\_{NOISE}",
        f"_ghp_{NOISE}_",
        f"-ghp_{NOISE}",
        f"authorization: bearer {NOISE}",
    ],
)
def test_markup_in_or_around_a_secret_does_not_hide_it(text):
    assert NOISE[:12] not in redact(text)
