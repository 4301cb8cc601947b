"""Words for names and keys in languages other than English. Like the lexicon's, they only add."""

import unicodedata


def _words(text: str) -> tuple[str, ...]:
    """With their accents and without, as keys have them."""
    bare = "".join(
        one for one in unicodedata.normalize("NFD", text) if not "\u0300" <= one < "\u0370"
    )
    return tuple(dict.fromkeys(f"{text} {unicodedata.normalize('NFC', bare)}".split()))


NAMES = _words(
    "nombre nome nom naam namn navn nimi nazwa název jméno név nume naziv ime isim ad adı adi nama "
    "tên название наименование имя назва όνομα שם اسم نام नाम ชื่อ 名前 名称 名稱 名字 氏名 姓名 名 "
    "이름 명칭 명 bezeichnung libellé denominazione denominación denominação dénomination"
)
TITLES = _words(
    "título titolo titre titel tytuł intitulé otsikko rubrik başlık judul заголовок 标题 標題 題名 "
    "タイトル 제목"
)
GIVEN_NAMES = _words("prénom vorname voornaam förnamn fornavn etunimi imię")
FAMILY_NAMES = _words(
    "apellido apellidos sobrenome cognome nachname familienname achternaam efternamn etternavn "
    "sukunimi nazwisko příjmení soyad soyadı фамилия"
)
CODES = _words(
    "código codice cod kod kode kodu koodi kód код número numero nummer numer číslo номер kennung "
    "schlüssel clave chave clé sigla sigle kürzel identifiant identificador identificativo "
    "编号 編號 代码 番号 コード 코드 번호"
)
ENDINGS_OF_CODES = _words("kennung nummer schlüssel kode 编号 編號 代码 番号 コード 코드 번호")
"""Those of them that are joined to the word before."""
PROSE = _words(
    "descripción descrição descrizione beschreibung beschrijving omschrijving opis popis açıklama "
    "deskripsi keterangan описание texto testo texte tekst bemerkung observaciones observação "
    "描述 説明"
)
AMOUNTS = _words(
    "precio preço prezzo prix preis prijs cena fiyat harga цена cantidad quantidade quantità "
    "quantité menge anzahl aantal importo importe montant betrag valor valore valeur wert totale "
    "summe gewicht peso poids edad idade età alter año ano anno année jahr jaar 价格 数量"
)
TIMES = _words(
    "fecha data datum zeit zeitpunkt zeitstempel hora ora heure tarih tanggal waktu дата время "
    "时间 日期 日時 日付"
)
OF_AN_ADDRESS = _words(
    "cep plz postleitzahl cap cp postnummer postcode zipcode psč telefono teléfono telefone "
    "téléphone telefon telefoon dirección endereço indirizzo adresse adres straße strasse calle rua"
)
