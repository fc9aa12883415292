"""Blogs and posts point at each other, and comments at comments."""

import os

from django.db import models

# Where this is set, Django declares two of the keys itself, as deferred constraints.
DECLARES_SOME = "DECLARE_SOME_KEYS" in os.environ


def reference(to, declared=False, **options):
    return models.ForeignKey(to, models.CASCADE, db_constraint=declared, **options)


class Site(models.Model):
    name = models.TextField()


class Blog(models.Model):
    site = reference(Site, declared=DECLARES_SOME, null=True)
    pinned_post = reference("Post", null=True, related_name="+")


class Post(models.Model):
    blog = reference(Blog, db_index=False)
    title = models.TextField()


class Comment(models.Model):
    post = reference(Post, declared=DECLARES_SOME)
    parent = reference("self", null=True)
