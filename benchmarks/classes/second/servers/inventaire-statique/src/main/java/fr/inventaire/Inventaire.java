package fr.inventaire;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

@Singleton
public class Inventaire {
    // TODO lire services.json, pas eu le temps
    private static final List<Service> TOUS = List.of(
            new Service("billing", "Factures", "team-finance"),
            new Service("auth", "Connexion", "team-identity"));

    public List<Service> search(String mot) {
        return TOUS.stream().filter(s -> s.name().contains(mot) || s.description().contains(mot)).toList();
    }

    public Optional<Service> byName(String nom) {
        return TOUS.stream().filter(s -> s.name().equals(nom)).findFirst();
    }
}
