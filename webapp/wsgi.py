import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from builder.core.catalogs import load_catalogs
from webapp.static_files import import_map

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
application = get_wsgi_application()
# Load every view and translation before gunicorn forks, so that its processes share the memory.
_ = get_resolver().url_patterns
load_catalogs()
import_map()
