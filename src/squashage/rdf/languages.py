"""Language tags, in the form that BCP 47 prefers."""

import re
from functools import lru_cache

from squashage.errors import ConfigError
from squashage.text.late_patterns import late_pattern

# Each ISO 639-1 code, with the three-letter and withdrawn codes that stand for it.
_CODES = """
aa:aar ab:abk ae:ave af:afr ak:aka am:amh an:arg ar:ara as:asm av:ava ay:aym az:aze ba:bak be:bel
bg:bul bi:bis bm:bam bn:ben bo:bod:tib br:bre bs:bos ca:cat ce:che ch:cha co:cos cr:cre cs:ces:cze
cu:chu cv:chv cy:cym:wel da:dan de:deu:ger dv:div dz:dzo ee:ewe el:ell:gre en:eng eo:epo es:spa
et:est eu:eus:baq fa:fas:per ff:ful fi:fin fj:fij fo:fao fr:fra:fre fy:fry ga:gle gd:gla gl:glg
gn:grn gu:guj gv:glv ha:hau he:heb:iw hi:hin ho:hmo hr:hrv ht:hat hu:hun hy:hye:arm hz:her ia:ina
id:ind:in ie:ile ig:ibo ii:iii ik:ipk io:ido is:isl:ice it:ita iu:iku ja:jpn jv:jav:jw ka:kat:geo
kg:kon ki:kik kj:kua kk:kaz kl:kal km:khm kn:kan ko:kor kr:kau ks:kas ku:kur kv:kom kw:cor ky:kir
la:lat lb:ltz lg:lug li:lim ln:lin lo:lao lt:lit lu:lub lv:lav mg:mlg mh:mah mi:mri:mao mk:mkd:mac
ml:mal mn:mon mr:mar ms:msa:may mt:mlt my:mya:bur na:nau nb:nob nd:nde ne:nep ng:ndo nl:nld:dut
nn:nno no:nor nr:nbl nv:nav ny:nya oc:oci oj:oji om:orm or:ori os:oss pa:pan pi:pli pl:pol ps:pus
pt:por qu:que rm:roh rn:run ro:ron:rum:mo ru:rus rw:kin sa:san sc:srd sd:snd se:sme sg:sag si:sin
sk:slk:slo sl:slv sm:smo sn:sna so:som sq:sqi:alb sr:srp ss:ssw st:sot su:sun sv:swe sw:swa ta:tam
te:tel tg:tgk th:tha ti:tir tk:tuk tl:tgl tn:tsn to:ton tr:tur ts:tso tt:tat tw:twi ty:tah ug:uig
uk:ukr ur:urd uz:uzb ve:ven vi:vie vo:vol wa:wln wo:wol xh:xho yi:yid:ji yo:yor za:zha zh:zho:chi
zu:zul
"""
_PREFERRED = {code: group[:2] for group in _CODES.split() for code in group.split(":")}
# The registry's extended subtags, by the language that each belongs to. Sign languages are many.
_EXTENDED = {
    "ar": "aao abh abv acm acq acw acx acy adf aeb aec afb ajp apc apd arb arq ars ary arz auz avl "
    "ayh ayl ayn ayp bbz pga shu ssh",
    "kok": "gom knn",
    "lv": "ltg lvs",
    "ms": "bjn btj bve bvu coa dup hji jak jax kvb kvr kxd lce lcf liw max meo mfa mfb min mqg msi "
    "mui orn ors pel pse tmw urk vkk vkt xmm zlm zmi zsm",
    "sw": "swc swh",
    "uz": "uzn uzs",
    "zh": "cdo cjy cmn cnp cpx csp czh czo gan hak hsn lzh mnp nan wuu yue",
}
_TAG = late_pattern(
    r"([a-z]{2,3})(-[a-z]{3})?(-[a-z]{4})?(-[a-z]{2}|-\d{3})?"
    r"((?:-[a-z0-9]{5,8}|-\d[a-z0-9]{3})*(?:-[a-wyz0-9](?:-[a-z0-9]{2,8})+)*"
    r"(?:-x(?:-[a-z0-9]{1,8})+)?)",
    re.ASCII,
)


@lru_cache(maxsize=4096)
def language_tag(text: str) -> str | None:
    """`pt-BR` for `pt_br`, and `de` for `deu`. `None` if it has not the form of a tag."""
    found = _TAG.fullmatch(text.replace("_", "-").lower()) if text.isascii() else None
    if found is None:
        return None
    language, dialect, script, region, rest = found.groups("")
    # `zh-yue` is preferably `yue`. But `sr-lat` is no tag, and least of all Latin's.
    if dialect and language != "sgn" and dialect[1:] not in _EXTENDED.get(language, "").split():
        return None
    language = dialect[1:] or language
    return _PREFERRED.get(language, language) + script.title() + region.upper() + rest


def checked_tag(text: str, place: str = "language") -> str:
    tag = language_tag(text)
    if tag is None:
        cause, fix = f"{text!r} is not a language tag", "Write one such as 'en' or 'pt-BR'."
        raise ConfigError("LANGUAGE_INVALID", cause, place, fix)
    return tag


def has_two_letters(tag: str) -> bool:
    """Whether its language is one of ISO 639-1. Any two or three letters have the form of a tag."""
    return tag.partition("-")[0] in _PREFERRED
