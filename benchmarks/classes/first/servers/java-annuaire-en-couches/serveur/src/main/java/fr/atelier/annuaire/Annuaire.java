package fr.atelier.annuaire;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

@ApplicationScoped
public class Annuaire {
    private final DepotFiches depot;

    Annuaire(DepotFiches depot) {
        this.depot = depot;
    }

    public List<Fiche> chercher(String mot) {
        String cle = mot.strip().toLowerCase(Locale.FRENCH);
        return depot.toutes().stream()
                .filter(f -> f.nom().contains(cle) || f.role().toLowerCase(Locale.FRENCH).contains(cle))
                .toList();
    }

    public Optional<Fiche> fiche(String nom) {
        return depot.toutes().stream().filter(f -> f.nom().equalsIgnoreCase(nom.strip())).findFirst();
    }
}
