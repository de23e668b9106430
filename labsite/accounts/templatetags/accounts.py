from django.template import Library

from labsite.accounts.mentions import worded

register = Library()
register.filter(worded)
