import os

INSTALLED_APPS = ["library"]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": "127.0.0.1",
        "PORT": os.environ["LIBRARY_PORT"],
        "USER": "postgres",
        "PASSWORD": os.environ["LIBRARY_PASSWORD"],
        "NAME": "library_" + os.environ["MUTBOX_WORKER"],
    }
}
