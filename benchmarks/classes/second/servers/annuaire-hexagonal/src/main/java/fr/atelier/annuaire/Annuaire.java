package fr.atelier.annuaire;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

@ApplicationScoped
public class Annuaire {
    @Inject Depot depot;

    public List<Service> chercher(String mot) {
        String m = mot.strip().toLowerCase(Locale.ROOT);
        return depot.tous().stream().filter(s -> (s.name() + " " + s.description()).toLowerCase(Locale.ROOT).contains(m)).toList();
    }

    public Optional<Service> parNom(String nom) {
        return depot.tous().stream().filter(s -> s.name().equalsIgnoreCase(nom)).findFirst();
    }
}
