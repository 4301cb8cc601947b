"""`parents` and `parentsBase`: make a class a subclass of others."""

from squashage.config.section import Iri
from squashage.operations.operation import Operation, Refiner
from squashage.rdf.namespaces import CORE
from squashage.schemas.core import CORE_CLASSES
from squashage.text.names import file_stem, suggestion


class Parents(Operation):
    key = "parents"
    settings = list[str]

    def refine(self, refiner: Refiner, said: list[str]) -> None:
        given_base = refiner.refinement.get(ParentsBase.key, "").rstrip("/")
        own_base = refiner.schema.get("$id", "").rpartition("/inferred/")[0]
        others = set(refiner.around.classes) - {refiner.schema.get("title")}
        for name in said:
            is_core = name not in others and name in CORE_CLASSES
            base = given_base or (CORE.rstrip("/") if is_core else own_base)
            known = CORE_CLASSES if base + "/" == CORE else others
            if name in known:
                reference = {"$ref": f"{base}/{file_stem(name)}.schema.json"}
                refiner.schema.setdefault("allOf", []).append(reference)
            else:
                hint = suggestion(name, known if given_base else {*known, *CORE_CLASSES})
                refiner.warn("INVALID_NAME", f"there is no class {name!r}. {hint}")


class ParentsBase(Operation):
    """Only a setting for `parents`."""

    key = "parentsBase"
    settings = Iri
