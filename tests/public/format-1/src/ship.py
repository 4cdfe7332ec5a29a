"""What may be sent."""

MAX_KG = 30


def validate_weight(kg):
    """Refuse what the carrier would refuse."""
    if kg > MAX_KG:
        raise ValueError("too heavy")


class Parcel:
    def send(self, kg):
        validate_weight(kg)
