#!/bin/sh
# Runs once, in an empty Postgres. Toolplane's role owns its database and makes the services'
# roles. It is no superuser.
: "${TOOLPLANE_PASSWORD:=$(cat "$TOOLPLANE_PASSWORD_FILE")}"
export TOOLPLANE_PASSWORD
psql --set ON_ERROR_STOP=1 --username postgres <<'SQL'
\getenv password TOOLPLANE_PASSWORD
CREATE ROLE toolplane LOGIN CREATEROLE PASSWORD :'password';
CREATE DATABASE toolplane OWNER toolplane;
\connect toolplane
CREATE EXTENSION vector;
SQL
