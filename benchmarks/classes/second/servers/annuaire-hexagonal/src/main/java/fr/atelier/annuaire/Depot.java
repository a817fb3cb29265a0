package fr.atelier.annuaire;

import java.util.List;

/** Accès aux services connus. */
public interface Depot {
    List<Service> tous();
}
