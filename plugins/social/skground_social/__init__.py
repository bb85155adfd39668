"""Address terms, and the formality of the social ties that they reveal."""

lazy from skground_social.address_terms import AddressTerms
lazy from skground_social.cornell import read_cornell
lazy from skground_social.signed_network import SignedNetwork
lazy from skground_social.simulation import make_signed_networks

__all__ = ["AddressTerms", "SignedNetwork", "make_signed_networks", "read_cornell"]
