SERVICES = {
    "billing": {"description": "Issues invoices and collects payments", "owner": "team-finance"},
    "auth": {"description": "Signs users in and issues tokens", "owner": "team-identity"},
    "search": {"description": "Indexes the product range", "owner": "team-discovery"},
    "mailer": {"description": "Sends transactional mail", "owner": "team-platform"},
}

def search(text):
    return {k: v for k, v in SERVICES.items() if text.lower() in k}

def lookup(name):
    if name not in SERVICES:
        raise ValueError("unknown service " + name)
    return SERVICES[name]
