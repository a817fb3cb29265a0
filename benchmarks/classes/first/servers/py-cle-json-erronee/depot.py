import json
import os


class Depot:
    def __init__(self):
        chemin = os.path.join(os.path.dirname(__file__), "data", "catalogue.json")
        with open(chemin, encoding="utf-8") as f:
            self.services = json.load(f)

    def chercher(self, mot):
        return [s for s in self.services if mot.lower() in s["name"]]

    def trouver(self, nom):
        return next(s for s in self.services if s["name"] == nom)

    def proprietaire(self, nom):
        return self.trouver(nom)["owner"]
