CREATE CONSTRAINT urbangraph_{{ label | lower }} IF NOT EXISTS
FOR (node:{{ label }}) REQUIRE ({% for name in key %}{{ ", " if not loop.first }}node.{{ name }}{% endfor %}) IS UNIQUE
