"""usage: app.py install|scenario, as described in ../../applications.sh."""

import os
import sys

import django
from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError

settings.configure(
    DATABASES={
        "default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}
    },
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    INSTALLED_APPS=["press"],
)
django.setup()

from press.models import Blog, Comment, Post, Site  # noqa: E402 (models need the settings)


def install():
    call_command("migrate", run_syncdb=True, verbosity=0)
    sites = Site.objects.bulk_create(Site(name=f"Site {n}") for n in range(40))
    blogs = Blog.objects.bulk_create(Blog(site=site) for site in sites * 3)
    posts = Post.objects.bulk_create(Post(blog=blog, title="News") for blog in blogs * 3)
    for blog, post in zip(blogs, posts[-len(blogs) :], strict=True):
        blog.pinned_post = post
    Blog.objects.bulk_update(blogs, ["pinned_post"])
    comments = [Comment(post=post) for post in posts]
    for _ in range(3):
        Comment.objects.bulk_create(comments)
        comments = [Comment(post=comment.post, parent=comment) for comment in comments]


def save():
    blog = Blog.objects.create(site=Site.objects.create(name="New"))
    blog.pinned_post = Post.objects.create(blog=blog, title="Hello")
    blog.save()


def delete_thread():
    assert Comment.objects.get(pk=5).delete()[0] == 3


def delete_cycle():
    assert Blog.objects.get(pk=2).delete()[0] == 1 + 3 + 9


def delete_site():
    assert Site.objects.get(pk=3).delete()[0] == 1 + 3 + 9 + 27


def load_fixtures():
    call_command("loaddata", "children_first", verbosity=0)
    assert Comment.objects.get(pk=9002).parent.post.blog.site.name == "Loaded"


def scenario():
    for step in save, delete_thread, delete_cycle, delete_site, load_fixtures:
        try:
            step()
        except IntegrityError as error:
            print("refused", step.__name__, str(error).splitlines()[0])
        for model in Site, Blog, Post, Comment:
            for row in model.objects.order_by("pk").values_list():
                print("after", step.__name__, model.__name__, *row)


{"install": install, "scenario": scenario}[sys.argv[1]]()
