prefixes:
  v: https://vocabulary.example/
mappings:
  record:
    sources:
      - [SOURCE~jsonpath, "$[*]"]
    s: $(url)
    po:
      - [a, v:$(_type)~iri]
      - [v:name, $(name)]
      - [v:level, $(level), xsd:integer]
      - [v:rarity, $(rarity)]
      - [v:traits, $(traits)]
      - [v:description, $(description)]
      - [v:amount, $(price.amount), xsd:decimal]
      - [v:currency, $(price.currency)]
      - [v:links, $(links.href)~iri]
      - [v:text, $(links.text)]
      - [v:kind, $(links.kind)]
      - [v:heading, $(sections.heading)]
      - [v:section, $(sections.text)]
