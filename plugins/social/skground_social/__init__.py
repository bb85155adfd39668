"""Address terms, and the formality of the social ties that they reveal."""

from typing import TYPE_CHECKING

from skground.utils import lazy_names

if TYPE_CHECKING:
    from skground_social.address_terms import AddressTerms
    from skground_social.cornell import read_cornell
    from skground_social.signed_network import SignedNetwork
    from skground_social.simulation import make_signed_networks

__all__ = ["AddressTerms", "SignedNetwork", "make_signed_networks", "read_cornell"]

_MODULES = {
    "address_terms": ["AddressTerms"],
    "signed_network": ["SignedNetwork"],
    "simulation": ["make_signed_networks"],
    "cornell": ["read_cornell"],
}
__getattr__, __dir__ = lazy_names(__name__, _MODULES)
