"""The everyday words of any conversation. They help to rank, but are no sign of a task about the code."""

from okf.query.context.index.terms import count_terms

_WORDS = """
    actually again ahead almost already always another anything anyway around ask away back bad believe best
    better big bit bye call came cannot care careful come continue cool correct course day done down else
    enough even ever every everything exactly excellent explain far feel few find fine finish first fix get
    give go going gone good got great guess happen hello help hey hi hmm hope idea instead interesting job
    keep know last later leave let like little ll long look lot love made make many may maybe mean might
    mind minute moment morning most much must myself need never new next nice night nothing now off ok okay
    old once out over people perfect perhaps pretty probably proceed put question quick quite re ready
    really right said say see seem sense show something soon sorry sound start still stop stuff sure take
    talk tell thank thing think thought through time today tomorrow took tried try understand until up us
    use wait want way week well went without won wonder work worse wow wrong yeah year yes yesterday yet
"""
CHATTER = frozenset(count_terms(_WORDS))
