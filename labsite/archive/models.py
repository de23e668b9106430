import secrets

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from labsite.archive.terms import LICENCES, Creator, Licence, creators_of
from labsite.rigs.models import Rig
from labsite.runs.models import Grant, Run

OF_A_RUN_OR_A_COLLECTION = Q(run=None, collection__isnull=False) | Q(run__isnull=False, collection=None)
# A figure in a column of its own is the quickest to search. Any other is kept in `more_figures`.
COLUMNS = ["efficiency", "uniformity", "spread", "crosstalk", "psnr_db", "ssim"]
MOST_COLLECTIONS = 1000
MOST_TAGS = 30
LONGEST_TAG = 50


def tag_name(words: str) -> str:
    return " ".join(words.lower().split())[:LONGEST_TAG]


class Tag(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=LONGEST_TAG)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["name", "run"], name="one_tag_per_name")]

    def __str__(self) -> str:
        return self.name


class Collection(models.Model):
    """Runs that belong together, such as those behind one paper."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="collections")
    name = models.CharField(max_length=200)
    description = models.TextField(max_length=10_000, blank=True)
    runs = models.ManyToManyField(Run, related_name="collections")
    created_at = models.DateTimeField(default=timezone.now)
    binned_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/collections/{self.pk}"


class CollectionShare(Grant):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="shares")

    def __str__(self) -> str:
        return f"{self.collection} with {self.recipient}"


class Terms(models.Model):
    """The authors and the licence of a run or a collection. No seal covers them, so they can be corrected."""

    run = models.OneToOneField(Run, models.CASCADE, null=True, related_name="terms")
    collection = models.OneToOneField(Collection, models.CASCADE, null=True, related_name="terms")
    licence = models.CharField(max_length=32, blank=True, help_text="Empty reserves all rights")
    creators = models.TextField(blank=True, help_text="A line for each. Empty names those who made the runs")

    class Meta:
        constraints = [models.CheckConstraint(condition=OF_A_RUN_OR_A_COLLECTION, name="terms_of_one_thing")]

    def __str__(self) -> str:
        return f"Terms {self.pk}"

    @property
    def granted(self) -> Licence | None:
        return LICENCES.get(self.licence.lower())

    @property
    def authors(self) -> list[Creator]:
        return creators_of(self.creators) if self.creators.strip() else []


def terms_of(subject: Run | Collection) -> Terms:
    return getattr(subject, "terms", None) or Terms()


class Seal(models.Model):
    """Fixes a run's or a collection's hashes. Its keys are what forbids deleting them."""

    run = models.OneToOneField(Run, models.PROTECT, null=True, related_name="seal")
    collection = models.OneToOneField(Collection, models.PROTECT, null=True, related_name="seal")
    manifest = models.TextField(help_text="Lines of a hash and a name, as sha256sum writes them")
    sha256 = models.CharField(max_length=64, help_text="Of the manifest")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.CheckConstraint(condition=OF_A_RUN_OR_A_COLLECTION, name="seal_of_one_thing")]

    def __str__(self) -> str:
        return f"Seal {self.sha256}"


class TimeStamp(models.Model):
    """An authority's word that a seal's hash existed at a time (RFC 3161)."""

    seal = models.OneToOneField(Seal, models.PROTECT, primary_key=True, related_name="time_stamp")
    reply = models.BinaryField(help_text="As the authority sent it, which is what a .tsr file holds")
    at = models.DateTimeField(help_text="As the reply has it")
    authority = models.TextField(help_text="The subject of the certificate that signed the reply")

    def __str__(self) -> str:
        return f"Time stamp of seal {self.pk}"


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Link(models.Model):
    """Lets anyone who has it read a run or a collection. It is kept in the clear, as citations repeat it."""

    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="links")
    collection = models.ForeignKey(Collection, models.CASCADE, null=True, related_name="links")
    token = models.CharField(max_length=32, unique=True, default=new_token)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.CheckConstraint(condition=OF_A_RUN_OR_A_COLLECTION, name="link_to_one_thing")]

    def __str__(self) -> str:
        return f"Link {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/shared/{self.token}"

    @property
    def subject(self) -> Run | Collection:
        subject = self.run or self.collection
        assert subject is not None
        return subject

    @property
    def seal(self) -> Seal | None:
        return getattr(self.subject, "seal", None)


class Entry(models.Model):
    """A run of a design as the catalogue knows it. A run's own row is too wide to scan quickly."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="entry")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    rig = models.ForeignKey(Rig, models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()
    created_at = models.DateTimeField()
    kept_since = models.DateTimeField(null=True, help_text="When it ended, was imported or left the bin")
    state = models.CharField(max_length=16, help_text="A final state, or 'running'")
    method = models.CharField(max_length=32)
    simulated = models.BooleanField()
    imported = models.BooleanField()
    binned = models.BooleanField()
    stored_bytes = models.BigIntegerField(help_text="Until it ends, what it may come to")
    efficiency = models.FloatField(null=True)
    uniformity = models.FloatField(null=True)
    spread = models.FloatField(null=True)
    crosstalk = models.FloatField(null=True)
    psnr_db = models.FloatField(null=True)
    ssim = models.FloatField(null=True)
    more_figures = models.JSONField(default=dict, help_text="By key, without the undefined ones")
    words = models.TextField(help_text="Its name, tags and notes, in one letter case")
    export_files = models.PositiveIntegerField(null=True, help_text="The entries that it takes in an archive")
    export_bytes = models.BigIntegerField(null=True, help_text="The most that they come to")
    download_bytes = models.BigIntegerField(null=True, help_text="Of the files that a link's page lists")

    class Meta:
        indexes = [
            # Counting or ranking what a person sees, and adding up what they store, read nothing else.
            models.Index(
                fields=["owner", "binned", "run", "stored_bytes", *COLUMNS, "more_figures"],
                name="entries_of_a_person",
            ),
            models.Index(fields=["rig", "created_at"], name="entries_of_a_rig"),
            models.Index(fields=["kept_since"], name="entries_by_age"),
        ]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def value_of(key: str) -> F | Cast:
        """One figure of each entry, for a query."""
        return F(key) if key in COLUMNS else Cast(KT(f"more_figures__{key}"), models.FloatField())


class Policy(models.Model):
    """How much the lab keeps, and for how long. There is at most one, and empty means without limit."""

    quota_mb = models.PositiveIntegerField("Quota of each person (MB)", null=True, blank=True)
    retention_days = models.PositiveIntegerField("Retention time (days)", null=True, blank=True)

    def __str__(self) -> str:
        return "The storage policy"


class Quota(models.Model):
    """One person's own quota, in place of the policy's."""

    person = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="quota")
    quota_mb = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"The quota of {self.person}"


class Released(models.Model):
    """A stored file that a deleted run named. It goes after a while, unless anything else wants it."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.sha256
