import json

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import JsonResponse
from django.urls import path

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="a key for the survey")


def greet(request):
    name = json.loads(request.body or "{}").get("name")
    return JsonResponse({"greeting": f"Hello, {name}"})


urlpatterns = [path("", greet)]
application = get_wsgi_application()
