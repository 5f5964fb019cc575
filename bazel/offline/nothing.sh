#!/bin/sh
# Stands in for the coverage tools, which every test target depends on.
