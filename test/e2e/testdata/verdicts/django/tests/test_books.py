import pytest
from django.db import IntegrityError, connection

from library.models import Book, well_stocked


def test_lending(db):
    book = Book.objects.create(title="Emma")
    book.lend()
    book.refresh_from_db()
    assert (connection.vendor, book.copies) == ("postgresql", 1)


def test_titles_are_unique(transactional_db):
    """This one commits, so what a failure leaves behind would fail the next run."""
    Book.objects.create(title="Emma")
    with pytest.raises(IntegrityError):
        Book.objects.create(title="Emma")


def test_well_stocked(db):
    Book.objects.create(title="Emma", copies=9)
    assert well_stocked().count() == 1
