from mcp.server import MCPServer
from pydantic import Field

from depot import Depot

mcp = MCPServer("annuaire-services")
depot = Depot()


@mcp.tool()
def find_service(mot: str = Field(description="Fragment du nom recherché, ex. bill")) -> list[dict]:
    """Liste les services dont le nom contient un fragment, avec leur description."""
    return depot.chercher(mot)


@mcp.tool()
def get_owner(nom: str = Field(description="Nom exact du service, ex. stock")) -> str:
    """Renvoie l'équipe à contacter pour un service donné."""
    return depot.proprietaire(nom)


@mcp.resource("service://{name}", description="Toutes les informations connues sur un service.")
def service(name: str) -> dict:
    return depot.trouver(name)


@mcp.prompt(description="Prépare la passation d'un service à une autre équipe.")
def passation(nom: str = Field(description="Service à transmettre")) -> str:
    return f"Prépare la passation du service {nom}."


if __name__ == "__main__":
    mcp.run()
