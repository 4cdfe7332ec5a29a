"""The repository that the manual's examples speak of. An example that needs a further file adds it here."""

from tests.folders import LIBRARY, Folder, note, repository

_SOURCE = {
    **LIBRARY,
    ".gitignore": "__pycache__/\n.coverage\njunit.xml\n",
    "CODEOWNERS": "/src/shop/ @shipping\n",
    "pytest.ini": "[pytest]\npythonpath = src\n",
    "pyproject.toml": '[project]\nname = "shop"\n',
    "src/shop/__init__.py": "",
    "src/shop/ship.py": """
        MAX_KG = 30


        def validate_weight(kg):
            if kg > MAX_KG:
                raise ValueError("too heavy")
    """,
    "src/shop/cart.py": '''
        from shop.ship import validate_weight


        class Cart:
            """What a customer is about to buy."""

            def __init__(self, kg):
                self.kg = kg

            def checkout(self):
                """Take the order, with its coupon."""
                validate_weight(self.kg)
    ''',
    "tests/test_ship.py": """
        from shop.cart import Cart
        from shop.ship import validate_weight


        def test_light():
            Cart(1).checkout()


        def test_heavy():
            validate_weight(29)
    """,
}
_TO_CAPTURE = {
    "api/app.py": "def serve(): ...\n",
    "api/Dockerfile": "FROM python:3.12\nCOPY . .\n",
    "compose.yaml": "services:\n  api:\n    build: api\n",
    "desk/graph.py": "from langchain_core.tools import tool\n@tool\ndef refund(order):\n    'Pay it back.'\n",
    "docs/adr/0001-weigh-first.md": "# Weigh first\n\nStatus: accepted\n\n`validate_weight` runs first.\n",
    "docs/shipping.md": "# Shipping\n\nEach parcel passes `validate_weight`.\n",
    "export.csv": "Issue key,Summary,Issue Type,Status\nSHOP-12,Accept heavier parcels,Story,Done\n",
    "notes/2030-01-31.md": "# Shipping\n\n## Decisions\n\n- `validate_weight` counts the box too.\n",
    "pr.json": '{"number": 128, "title": "Raise the limit", "files": [{"path": "src/shop/ship.py"}]}',
    "sql/revenue.sql": """
        CREATE TABLE raw.orders (amount integer);
        CREATE VIEW marts.revenue AS SELECT sum(amount) AS total FROM raw.orders;
    """,
    "survey.md": "# A survey\n\nIn our logs, nine in ten reads were repeats.\n",
    "claims.json": """
        {"claims": [{"text": "Most reads repeat.", "claim_kind": "factual", "quote": "nine in ten reads"}],
         "finding": "Caching pays off"}
    """,
}
_KNOWLEDGE = {
    "knowledge/decisions/retry.md": note("Retry once", type="DecisionRecord"),
    "knowledge/decisions/use-jwt.md": note("Use JWT", type="DecisionRecord"),
    "knowledge/risks/outage.md": note("The carrier is down", type="Risk"),
    "all.toml": '[members]\nshop = "."\nbilling = "../billing"\n',
    "plan.md": "- [ ] REQ-001: Refuse 30 kg exactly\n- [ ] REQ-002: Name the limit in the error\n",
    "risk.md": "It happens with parcels over 30 kg.\n",
}
_BILLING = {
    "pyproject.toml": '[project]\nname = "billing"\ndependencies = ["shop"]\n',
    "invoice.py": "from shop.ship import validate_weight\ndef bill(kg):\n    validate_weight(kg)\n",
}


def make_home(home):
    """A home folder with the shop, its remote, and a second repository that uses it."""
    shop = repository(home / "shop", _SOURCE | _TO_CAPTURE | _KNOWLEDGE)
    shop.git("clone", "-q", "--bare", ".", "../shop.git")
    shop.git("remote", "add", "origin", "../shop.git")
    shop.git("fetch", "-q")
    shop.git("branch", "-u", "origin/main")
    repository(home / "billing", _BILLING)
    Folder(home).write({"survey.md": _TO_CAPTURE["survey.md"], "src/shop/main.py": "def main(): ...\n"})
    (home / ".config/fish/completions").mkdir(parents=True)
