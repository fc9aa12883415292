"""Alembic's environment, on the database that libpq's variables name."""

from alembic import context
from sqlalchemy import create_engine

with create_engine("postgresql://").connect() as connection:
    context.configure(connection=connection)
    with context.begin_transaction():
        context.run_migrations()
