package fr.atelier.annuaire;

import java.util.List;

public interface DepotFiches {
    List<Fiche> toutes();
}
