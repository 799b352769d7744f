"""Frequent words, by which a text's language can be guessed without a model."""


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Of English and Roman Hindi. Those that India's other languages type alike, as `ki` and `na`, are left out.
COMMON_WORDS = _words(
    """
    the and of is are was were am be been i you your my we our they he she it its this that these there what
    when where why how who which not don't can't it's i'm have has had will would can could should with for
    from at in on but or if so very all just about want please did does an too get got good
    hai hain hoon hu tha thi raha rahi rahe gaya gayi gaye hua hui nahi nahin nhi kya kyun kyu kaise kab kahan
    mein mujhe mera meri mere tumhe tumhara aap aapka aapko hum humko yeh ye woh wo voh kuch koi sab bahut
    bohot bhi aur lekin toh se ko ka abhi ab aaj yaar bhai accha acha karo karna karte kiya diya liye chahiye
    wala hoga hota sakta apna apne
    """
)
# Of languages that `hit-indic-lid` does not know. None is a common word of English or of Hindi.
TELLING_WORDS = {
    "Spanish": _words(
        "el los las una que qué y es está estoy están por para muy pero como cómo del mi tengo tiene "
        "cuando porque gracias todo todos nada más esta este esto eso fue bien hola quiero en "
        "también "
        "mis mucho ahora hoy voy ser hacer siempre nunca aquí así día mejor bueno buena ella nos hasta "
        "donde quien estaba tienes eres algo cosas vida"
    ),
    "French": _words(
        "les des une et est sont je suis nous vous il elle ils pas pour avec dans sur qui que très "
        "mais c'est j'ai n'est ce cette mon au merci bonjour être été tout en bien à ça"
    ),
    "Portuguese": _words(
        "não uma muito você eu é com os que para por está estou mas meu minha obrigado isso foi são"
    ),
    "Italian": _words("il gli della che non è sono molto questo questa per una anche grazie perché mio"),
    "German": _words("und ist nicht ich ein eine mit für sehr auf wir sie es zu aber auch habe sind danke"),
    "Indonesian": _words(
        "yang tidak saya ini itu dengan untuk sangat sudah kamu aku akan bisa dari juga tapi terima"
    ),
    "Marathi": _words("आहे आहेत आणि नाही मी तुम्ही आम्ही मला खूप काय झाला झाली पण साठी माझा माझे माझी आता"),
    "Nepali": _words("छ छन् छु छैन मलाई तपाईं धेरै पनि गर्न भयो हामी मेरो यो त्यो थियो राम्रो"),
}
# Frequent in several of those languages, but Hinglish has them too.
HINTING_WORDS = _words("a al con das de der di du la le lo me no se si su te tu un ya yo")
