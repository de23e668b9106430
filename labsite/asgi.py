"""What uvicorn serves: pages and the API over HTTP, and the apps' WebSockets."""

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

application = ProtocolTypeRouter({"http": get_asgi_application()})
