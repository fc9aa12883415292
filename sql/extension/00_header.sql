\echo Use "CREATE EXTENSION spind" to load this file. \quit

