"""Small model-written review files, each with stars, dates and a branch column."""

from pathlib import Path

REVIEWS = Path(__file__).with_name("recenzije.csv")
"""300 Croatian reviews of a food delivery."""

ENGLISH_REVIEWS = Path(__file__).with_name("hotel_reviews.csv")
"""246 English reviews of three hotels."""
