"""TP MCP : catalogue de services."""
from mcp.server import MCPServer
from pydantic import Field

from metier import get, search

serveur = MCPServer("catalogue")


@serveur.tool(name="find_service", description="Liste les services dont le nom ou le rôle contient un mot.")
def chercher(mot: str = Field(description="Mot à chercher, sans tenir compte de la casse")):
    return search(mot)


@serveur.tool(name="get_owner", description="Indique quelle équipe contacter pour un service donné.")
def responsable(nom: str = Field(description="Nom exact du service (ex. auth)")):
    return get(nom)["owner"]


@serveur.resource("service://{name}", description="Fiche JSON d'un service.", mime_type="application/json")
def fiche(name: str):
    return get(name)


if __name__ == "__main__":
    serveur.run()
