"""Parcels, and what the carrier accepts."""

MAX_KG = 30


def validate_weight(kg: float) -> None:
    """Refuse a parcel that is too heavy."""
    if kg > MAX_KG:
        raise ValueError(f"{kg} kg is over the limit")
