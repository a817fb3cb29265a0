import json

from mcp.server.mcpserver import MCPServer

import metier

mcp = MCPServer("catalogue")


@mcp.tool()
def find_service(mot: str) -> list[dict]:
    """Cherche les services dont le nom ou la description contient un mot-clé."""
    return metier.rechercher(mot)


@mcp.tool()
def get_owner(nom: str) -> str:
    """Donne l'équipe responsable d'un service du catalogue.

    :param nom: nom exact du service
    """
    return metier.fiche(nom)["owner"]


@mcp.resource("service://{name}")
def fiche_service(name: str) -> str:
    """Fiche complète d'un service, au format JSON."""
    return json.dumps(metier.fiche(name), ensure_ascii=False)


@mcp.prompt()
def presenter(nom: str) -> str:
    """Présente un service à un nouvel arrivant."""
    return f"Présente le service {nom} et dis qui contacter."


if __name__ == "__main__":
    mcp.run()
