# Pour le score automatique.
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

import metier

mcp = MCPServer("vitrine")


@mcp.tool()
def find_service(query: Annotated[str, Field(description="Mot-clé cherché dans le nom ou la description")]) -> list[dict]:
    """Recherche les services par mot-clé et renvoie leur nom, leur rôle et leur équipe."""
    return metier.search(query)


@mcp.tool()
def get_owner(name: Annotated[str, Field(description="Nom exact du service, par exemple billing")]) -> str:
    """Donne l'équipe responsable d'un service à partir de son nom exact."""
    return metier.get(name)["owner"]


@mcp.resource("service://{name}")
def service(name: str) -> dict:
    """Fiche complète d'un service du catalogue."""
    return metier.get(name)


@mcp.prompt()
def incident(name: str) -> str:
    """Prépare un message d'incident pour l'équipe responsable."""
    return f"Trouve le responsable de {name} et rédige un message d'incident."
