from django.db import models


class Book(models.Model):
    title = models.TextField(unique=True)
    copies = models.IntegerField(default=2)

    def lend(self):
        Book.objects.filter(pk=self.pk).update(copies=models.F("copies") - 1)


def well_stocked():
    return Book.objects.filter(copies__gt=5)


def is_popular(book):
    return book.copies < 1
