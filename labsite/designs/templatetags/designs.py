from django import template

from labsite.designs.examples import EXAMPLES
from labsite.designs.versions import summary

register = template.Library()


@register.simple_tag
def example_designs() -> list[tuple[str, str, str]]:
    """Slug, name and summary of each example."""
    return [(slug, target.name, summary(target)) for slug, target in EXAMPLES.items()]
