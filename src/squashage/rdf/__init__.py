"""RDF terms, as the engine makes and spells them."""
