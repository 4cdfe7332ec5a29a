from src.ship import validate_weight


def test_at_the_limit():
    assert validate_weight(30) is None
