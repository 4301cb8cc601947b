"""Fields that look like secrets. They are data, and stay until their user drops them."""

from squashage.model.pointers import Steps, keys_in
from squashage.sources.shaping.credentials import has_secret_parameter, is_credential
from squashage.survey.lexicon import last_noun
from squashage.survey.profile.value_kinds import ValueKind, kind_of


def looks_secret(steps: Steps, example: str) -> bool:
    name = "".join(keys_in(steps)[-1:])
    # A `key` or a `url_key` is often a long slug.
    is_a_slug = last_noun(name) == "key" and kind_of(example) is not ValueKind.RANDOM
    is_called_so = is_credential(name, "" if is_a_slug else example)
    return (
        bool(example)
        and "@context" not in steps
        and (is_called_so or has_secret_parameter(example))
    )
